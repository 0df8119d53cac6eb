#include "lib/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Writes to `out` the path of `name`, which is absolute or lies beside `path`. */
static bool place_beside(char out[PATH_MAX], const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t folder = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    if (folder + strlen(name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(out, path, folder);
    memcpy(out + folder, name, strlen(name) + 1);
    return true;
}

/* Such a link, which /dev/stdout leads to, stands for a file that some process holds open. */
static bool is_descriptor_link(const struct stat *link)
{
    struct stat proc;
    return lstat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

/* Unlike realpath(), this also finds a target that does not exist yet; its mode is then 0. */
static bool follow_links(char target[PATH_MAX], struct stat *file)
{
    enum { MAX_LINKS = 40 };
    for (int depth = 0; depth < MAX_LINKS; depth++) {
        if (lstat(target, file) != 0) {
            file->st_mode = 0;
            return errno == ENOENT;
        }
        if (!S_ISLNK(file->st_mode) || is_descriptor_link(file))
            return true;
        char name[PATH_MAX + 1] = {0};
        if (readlink(target, name, PATH_MAX) < 0 || !place_beside(target, target, name))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Not mkstemp(), whose file ignores the umask and the folder's default permissions. */
static int create_draft(spki_output *output, mode_t mode)
{
    static atomic_uint serial;
    int descriptor = -1;
    do {
        char name[64];
        (void)snprintf(name, sizeof name, ".spk-%ld-%u.tmp", (long)getpid(), serial++);
        if (place_beside(output->draft, output->target, name))
            descriptor = open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        output->draft[0] = '\0';
    return descriptor;
}

static int create_replacement(spki_output *output, const struct stat *old)
{
    if (faccessat(AT_FDCWD, output->target, W_OK, AT_EACCESS) != 0)
        return -1;
    const int descriptor = create_draft(output, S_IRUSR | S_IWUSR);
    if (descriptor >= 0) {
        /* Either may be refused, by a file system without owners or for want of privilege. */
        (void)!fchown(descriptor, geteuid() == 0 ? old->st_uid : (uid_t)-1, old->st_gid);
        (void)fchmod(descriptor, old->st_mode & ACCESSPERMS);
    }
    return descriptor;
}

static int open_output(spki_output *output, const char *path)
{
    if (strcmp(path, "-") == 0)
        return fflush(stdout) == 0 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    struct stat file;
    if (!place_beside(output->target, "", path) || !follow_links(output->target, &file))
        return -1;
    if (file.st_mode == 0)
        return create_draft(output, DEFFILEMODE);
    if (S_ISREG(file.st_mode))
        return create_replacement(output, &file);
    return open(output->target, O_WRONLY | O_APPEND | O_CLOEXEC);
}

spk_status spki_output_open(spki_output *output, const char *path)
{
    output->draft[0] = '\0';
    output->channel = (spki_channel){.descriptor = open_output(output, path)};
    if (output->channel.descriptor < 0)
        return spki_fail_with_errno("write");
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".gz") == 0)
        return spki_channel_start_compressing(&output->channel);
    return SPK_OK;
}

void spki_output_start_saving(const spki_output *output)
{
    if (output->draft[0] != '\0')
        (void)sync_file_range(output->channel.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

/* Keeps the first failure. */
static spk_status after_step(spk_status status, bool done)
{
    return status == SPK_OK && !done ? spki_fail_with_errno("write") : status;
}

spk_status spki_output_close(spki_output *output, spk_status status)
{
    const int descriptor = output->channel.descriptor;
    if (descriptor < 0)
        return status;
    const bool drafted = output->draft[0] != '\0';
    status = after_step(status, spki_channel_end(&output->channel));
    if (drafted && status == SPK_OK) /* or a crash could leave the new name without its data */
        status = after_step(status, fsync(descriptor) == 0);
    status = after_step(status, close(descriptor) == 0);
    if (drafted && status == SPK_OK)
        status = after_step(status, rename(output->draft, output->target) == 0);
    if (drafted && status != SPK_OK)
        (void)unlink(output->draft);
    return status;
}
