/* JSON on standard output. Until json_start() is called every other call does nothing, so that a
 * command can state its results without asking whether --json was given. Inside an array, the key
 * is NULL. */
#ifndef SPK_CLI_JSON_H
#define SPK_CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>

/* Opens the one object that the program prints. */
void json_start(void);
bool json_started(void);

/* `bracket` is '{' or '['. */
void json_open(const char *key, char bracket);
void json_close(void);

/* Closes whatever is open but the outermost object. */
void json_unwind(void);

/* Bytes that are not UTF-8 become U+FFFD, and a NULL string or a number that is not finite becomes
 * null. */
void json_string(const char *key, const char *value);
void json_real(const char *key, double value);
void json_integer(const char *key, int64_t value);
void json_bool(const char *key, bool value);

#endif
