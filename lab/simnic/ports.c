// Each device's port: its link layer, what it trained to, and its GIDs.
#include "simnic.h"

struct port ports[MAX_DEVICES];

static int is(const char *entry, const char *word) { return strcspn(entry, ",") == strlen(word) && !strncmp(entry, word, strlen(word)); }

// The codes of ibv_port_attr, and the text of the kernel's core/sysfs.c.
static int train(struct port *port, const char *entry) {
    static const struct { int count, code; } widths[] = { { 1, 1 }, { 2, 16 }, { 4, 2 } };
    static const struct { const char *name; int gbps, code; } speeds[] = { { "EDR", 25, 32 }, { "HDR", 50, 64 }, { "NDR", 100, 128 } };
    for (int w = 0; w < 3; w++) for (int s = 0; s < 3; s++) {
        char word[16];
        sprintf(word, "%dx%s", widths[w].count, speeds[s].name);
        if (!is(entry, word)) continue;
        port->width = widths[w].code, port->speed = speeds[s].code;
        return sprintf(port->rate, "%d Gb/sec (%dX %s)", widths[w].count * speeds[s].gbps, widths[w].count, speeds[s].name);
    }
    return 0;
}

void read_ports(void) {
    for (int i = 0; i < MAX_DEVICES; i++) {
        struct port *port = &ports[i];
        const char *entry = for_device("SIMNIC_PORTS", i), *errors = for_device("SIMNIC_ERRORS", i);
        *port = (struct port){ profile->link_layer, profile->grh_required, profile->gid_table, profile->width, profile->speed };
        strcpy(port->rate, profile->rate ? profile->rate : "400 Gb/sec (4X NDR)");
        if (errors && (port->error_every = atol(errors)) && !getenv("SIMNIC_SYSFS")) refuse("SIMNIC_ERRORS", "only for a SIMNIC_SYSFS");
        if (!entry || is(entry, "up")) continue;
        if (is(entry, "down")) port->down = 1;
        else if (is(entry, "absent")) port->absent = 1;
        else if (is(entry, "ethernet")) port->link_layer = IBV_LINK_LAYER_ETHERNET, port->grh_required = 1, port->gid_table = 255, train(port, "4xEDR");
        else if (!train(port, entry)) refuse("SIMNIC_PORTS", "a list of up|down|absent|ethernet|{1,2,4}x{EDR,HDR,NDR}");
    }
}

// RoCE has a v1 and a v2 entry for the link-local address, and then for an IPv4 address (core/roce_gid_mgmt.c). Other ports fill entry 0.
int gid_entry(const struct port *port, uint32_t index, struct ibv_gid_entry *e) {
    int roce = port->link_layer == IBV_LINK_LAYER_ETHERNET;
    *e = (struct ibv_gid_entry){ .gid_index = index, .port_num = 1 };
    if (index >= (uint32_t)port->gid_table) return EINVAL;
    if (index >= (roce ? 4 : 1)) return ENODATA;
    if (index < 2) e->gid.global.subnet_prefix = htobe64(0xfe80ull << 48), e->gid.global.interface_id = htobe64(own_lid());
    else e->gid.global.interface_id = htobe64(0xffffc6120000ull | own_lid());  // 198.18.0.0/15 is set aside for tests
    if (roce) e->gid_type = index % 2 ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1, e->ndev_ifindex = 1;
    return 0;
}
