#include "lib/autotune/choices.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/status.h"

/* Not isalnum(), which follows the caller's locale. */
static bool is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.' || c == '+' || c == '-';
}

size_t spki_scan_name(const char *text, char *name, size_t room)
{
    size_t length = 0;
    for (; length < room - 1 && is_name_character(text[length]); length++)
        name[length] = text[length];
    name[length] = '\0';
    return is_name_character(text[length]) ? 0 : length;
}

bool spki_next_setting(const char **list, spki_setting *setting)
{
    const char *equals =
        *list + spki_scan_name(*list, setting->parameter, sizeof setting->parameter);
    if (equals == *list || *equals != '=')
        return false;
    const char *end = equals + 1 + spki_scan_name(equals + 1, setting->value, SPKI_NAME_ROOM);
    if (end == equals + 1 || (*end != ',' && *end != '\0'))
        return false;
    *list = *end ? end + 1 : end;
    return true;
}

bool spki_find_choice(const char *list, const char *parameter, char value[SPKI_NAME_ROOM])
{
    for (spki_setting setting; spki_next_setting(&list, &setting);)
        if (strcmp(setting.parameter, parameter) == 0) {
            memcpy(value, setting.value, strlen(setting.value) + 1);
            return true;
        }
    return false;
}

static spk_status too_long(void)
{
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the choices are longer than %d characters",
                     SPKI_CHOICES_ROOM - 1);
}

spk_status spki_check_choices(const char *list)
{
    if (strnlen(list, SPKI_CHOICES_ROOM) == SPKI_CHOICES_ROOM)
        return too_long();
    for (spki_setting setting; spki_next_setting(&list, &setting);)
        if (spki_find_choice(list, setting.parameter, setting.value))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "\"%s\" is set twice", setting.parameter);
    if (*list)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "expected table=name[,...] at \"%.80s\"", list);
    return SPK_OK;
}

static bool append(char list[SPKI_CHOICES_ROOM], const char *parameter, const char *value)
{
    const size_t used = strlen(list), room = SPKI_CHOICES_ROOM - used;
    return (size_t)snprintf(list + used, room, "%s%s=%s", used ? "," : "", parameter, value) < room;
}

spk_status spki_set_choice(char list[SPKI_CHOICES_ROOM], const char *parameter, const char *value)
{
    if (value && strchr(value, ','))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "\"%.80s\" cannot be a value of %s", value,
                         parameter);
    char changed[SPKI_CHOICES_ROOM] = "";
    const char *rest = list;
    for (spki_setting setting; spki_next_setting(&rest, &setting);)
        if (strcmp(setting.parameter, parameter) != 0)
            (void)append(changed, setting.parameter, setting.value);
    if (value && !append(changed, parameter, value))
        return too_long();
    const spk_status status = spki_check_choices(changed);
    if (status == SPK_OK)
        memcpy(list, changed, sizeof changed);
    return status;
}
