// The devices' part of sysfs, in the forms of the kernel's core/sysfs.c. It is written once, to SIMNIC_SYSFS or beside this library.
#include "gpu.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>

static char root[IBV_SYSFS_PATH_MAX - 40];

static void make_parents(char *path) { for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') *slash = 0, mkdir(path, 0755); }

// Other processes may be reading, so a file appears whole.
static void replace(char *path, const char *text) {
    char draft[PATH_MAX + 16];
    snprintf(draft, sizeof draft, "%s/draft.%d", root, gettid());
    FILE *out = fopen(draft, "we");
    if (!out) fprintf(stderr, "simnic: %s: %m\n", draft), exit(2);
    fprintf(out, "%s\n", text), fclose(out), rename(draft, path);
}

static void put(const char *folder, const char *file, const char *format, ...) {
    char path[PATH_MAX], text[64];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    if (!access(path, F_OK)) return;
    va_list arguments;
    va_start(arguments, format), vsnprintf(text, sizeof text, format, arguments), va_end(arguments);
    make_parents(path), replace(path, text);
}

// The counter has 16 bits, and stops when they are all set.
void count_error(int device) {
    char path[PATH_MAX], text[16];
    int count = 0;
    snprintf(path, sizeof path, "%s/ports/1/counters/symbol_error", devices[device].ibdev_path);
    FILE *in = fopen(path, "re");
    if (!in) return;
    if (fscanf(in, "%d", &count) == 1 && count < 0xffff) sprintf(text, "%d", count + 1), replace(path, text);
    fclose(in);
}

static void link_to(const char *function, char *link) {
    make_parents(link);
    if (symlink(function, link) && errno != EEXIST) fprintf(stderr, "simnic: %s: %m\n", link), exit(2);
}

// Each GPU has a PCIe switch, on which the adapters take their places in turn. The second half of them is on socket 1.
static void write_function(char *function, int bus, int number) {
    int on = gpu_count() ? number % gpu_count() : 0, socket = gpu_count() > 1 && 2 * on >= gpu_count();
    int at = sprintf(function, "%s/devices/pci0000:%02x", root, 0x80 * socket);
    if (gpu_count()) at += sprintf(function + at, "/0000:%02x:%02x.0/0000:%02x:00.0/0000:%02x:%02x.0", 0x80 * socket, on + 1, 0x20 + on, 0x30 + on, bus == GPU_BUS ? 0x10 : number);
    sprintf(function + at, "/0000:%02x:00.0", bus + number);
    put(function, "uevent", "PCI_SLOT_NAME=%s", function + at + 1), put(function, "numa_node", "%d", socket);
}

static void write_adapter(int device) {
    char function[PATH_MAX], link[PATH_MAX];
    write_function(function, ADAPTER_BUS, device);
    if (profile->pcie) {
        put(function, "current_link_speed", "%s GT/s PCIe", profile->pcie), put(function, "current_link_width", "16");
        put(function, "max_link_speed", "%s GT/s PCIe", profile->pcie), put(function, "max_link_width", "16");
    }
    snprintf(link, sizeof link, "%s/device", devices[device].ibdev_path), link_to(function, link);
}

static void write_gpu(int gpu) {
    char function[PATH_MAX], link[PATH_MAX];
    write_function(function, GPU_BUS, gpu);
    put(function, "vendor", "0x10de"), put(function, "class", "0x030200");
    snprintf(link, sizeof link, "%s/bus/pci/devices%s", root, strrchr(function, '/')), link_to(function, link);
    if (!gpu_fault("no-peermem")) put(root, "module/nvidia_peermem/version", "580.0");
}

static void write_port(const char *d, const struct port *port) {
    put(d, "fw_ver", "%s", profile->firmware);
    put(d, "ports/1/rate", "%s", port->rate);
    if (profile->efa) put(d, "ports/1/hw_counters/rx_drops", "0");
    else put(d, "ports/1/counters/port_xmit_data", "0"), put(d, "ports/1/counters/port_rcv_errors", "0"), put(d, "ports/1/hw_counters/lifespan", "10");
    if (getenv("SIMNIC_SYSFS")) put(d, "ports/1/counters/symbol_error", "0");
    struct ibv_gid_entry e;
    for (int i = 0; !gid_entry(port, i, &e); i++) {
        char file[64];
        sprintf(file, "ports/1/gid_attrs/types/%d", i), put(d, file, e.gid_type == IBV_GID_TYPE_ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
        if (e.ndev_ifindex) sprintf(file, "ports/1/gid_attrs/ndevs/%d", i), put(d, file, "lo");
    }
}

void write_sysfs(void) {
    Dl_info library;
    const char *own = getenv("SIMNIC_SYSFS"), *states = getenv("SIMNIC_PORTS");
    dladdr(&profile, &library);
    int length = own ? snprintf(root, sizeof root, "%s", own) : snprintf(root, sizeof root, "%s.%s%s", library.dli_fname, profile->name, states ? states : "");
    if (length >= (int)sizeof root || *root != '/') refuse("the folder for sysfs", "relative or too long");
    for (int i = 0; i < device_count(); i++) {
        if (ports[i].absent) continue;
        sprintf(devices[i].ibdev_path, "%s/class/infiniband/simnic%d", root, i);
        write_adapter(i), write_port(devices[i].ibdev_path, &ports[i]);
    }
    for (int i = 0; i < gpu_count(); i++) write_gpu(i);
    if (profile->megabits) put(root, "class/net/lo/speed", "%d", profile->megabits);
    setenv("SYSFS_PATH", root, 1);
}
