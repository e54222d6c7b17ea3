// A profile's part of sysfs, in the forms of the kernel's core/sysfs.c. It is written once, beside this library.
#include "simnic.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>

// Other processes may be reading, so a file appears whole.
static void put(const char *device, const char *file, const char *format, ...) {
    char path[PATH_MAX], draft[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/%s", device, file), snprintf(draft, sizeof draft, "%s.%d", path, getpid());
    if (!access(path, F_OK)) return;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') *slash = 0, mkdir(path, 0755);
    FILE *out = fopen(draft, "we");
    if (!out) fprintf(stderr, "simnic: %s: %m\n", draft), exit(2);
    va_list arguments;
    va_start(arguments, format), vfprintf(out, format, arguments), va_end(arguments);
    fputc('\n', out), fclose(out), rename(draft, path);
}

static void write_device(const char *d) {
    put(d, "fw_ver", "%s", profile->firmware);
    put(d, "device/numa_node", "0");
    put(d, "device/current_link_speed", "%s GT/s PCIe", profile->pcie), put(d, "device/current_link_width", "16");
    put(d, "device/max_link_speed", "%s GT/s PCIe", profile->pcie), put(d, "device/max_link_width", "16");
    put(d, "ports/1/rate", "%s", profile->rate);
    if (profile->efa) put(d, "ports/1/hw_counters/rx_drops", "0");
    else put(d, "ports/1/counters/port_xmit_data", "0"), put(d, "ports/1/counters/port_rcv_errors", "0"), put(d, "ports/1/hw_counters/lifespan", "10");
    struct ibv_gid_entry e;
    for (int i = 0; !gid_entry(i, &e); i++) {
        char file[64];
        sprintf(file, "ports/1/gid_attrs/types/%d", i), put(d, file, e.gid_type == IBV_GID_TYPE_ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
        if (e.ndev_ifindex) sprintf(file, "ports/1/gid_attrs/ndevs/%d", i), put(d, file, "lo");
    }
}

void write_sysfs(void) {
    Dl_info library;
    char root[IBV_SYSFS_PATH_MAX - 32];
    dladdr(&profile, &library);
    if (snprintf(root, sizeof root, "%s.%s", library.dli_fname, profile->name) >= (int)sizeof root) fputs("simnic: the cache's path is too long\n", stderr), exit(2);
    for (int i = 0; i < MAX_DEVICES; i++) sprintf(devices[i].ibdev_path, "%s/class/infiniband/simnic%d", root, i), write_device(devices[i].ibdev_path);
    if (profile->megabits) put(root, "class/net/lo/speed", "%d", profile->megabits);
    setenv("SYSFS_PATH", root, 1);
}
