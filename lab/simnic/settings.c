// The SIMNIC_* variables.
#include "simnic.h"

struct model model;

void refuse(const char *name, const char *form) { fprintf(stderr, "simnic: %s is %s\n", name, form), exit(2); }
static double setting(const char *name, double otherwise) { const char *v = getenv(name); return v ? atof(v) : otherwise; }
static double ns_per_byte(const char *gbps) { return gbps && atof(gbps) > 0 ? 8 / atof(gbps) : 0; }
static const char *next_entry(const char *list) { return (list = strchr(list, ',')) ? list + 1 : NULL; }

// A list has an entry for each device, and its last entry stands for the rest.
const char *for_device(const char *name, int device) {
    const char *entry = getenv(name);
    while (entry && device-- && next_entry(entry)) entry = next_entry(entry);
    return entry;
}

// What follows "NODE:" in a list, if the node is there.
static const char *for_node(const char *name, const char *node) {
    size_t length = strlen(node);
    for (const char *entry = getenv(name); entry && *entry; entry = next_entry(entry)) {
        if (entry[strcspn(entry, ":,")] != ':') refuse(name, "NODE:VALUE,NODE:VALUE,...");
        if (length && !strncmp(entry, node, length) && entry[length] == ':') return entry + length + 1;
    }
    return NULL;
}

static void parse_fault(const char *name, const char *text, struct fault *fault) {
    static const char *kinds[] = { "", "drop", "duplicate", "stale", "corrupt" };
    char kind[16] = "";
    if (!text) return;
    fault->least = 256;
    sscanf(text, "%15[a-z]:%lu:%lu", kind, &fault->every, &fault->least);
    for (int i = DROP; i <= CORRUPT; i++) if (!strcmp(kind, kinds[i])) fault->kind = i;
    if (!fault->kind || !fault->every || !fault->least) refuse(name, "drop|duplicate|stale|corrupt:N[:BYTES]");
}

int device_count(void) {
    int count = setting("SIMNIC_DEVICES", 1);
    if (count < 1 || count > MAX_DEVICES) refuse("SIMNIC_DEVICES", "1 to 16");
    return count;
}

static void read_switches(void) {
    const char *bad_path = getenv("SIMNIC_BAD_PATH");
    double gbps;
    for (int i = 0; i < MAX_DEVICES; i++) {
        const char *name = for_device("SIMNIC_SWITCH", i) ?: "";
        if (strcspn(name, ",") >= sizeof self->uplinks[i].name) refuse("SIMNIC_SWITCH", "a list of names of up to 63 bytes");
        memcpy(self->uplinks[i].name, name, strcspn(name, ","));
        self->uplinks[i].ns_per_byte = ns_per_byte(for_device("SIMNIC_UPLINK_GBPS", i));
    }
    if (!getenv("SIMNIC_SWITCH") && (bad_path || getenv("SIMNIC_UPLINK_GBPS"))) refuse(bad_path ? "SIMNIC_BAD_PATH" : "SIMNIC_UPLINK_GBPS", "only for a SIMNIC_SWITCH");
    if (!bad_path) return;
    if (sscanf(bad_path, "%lu:%lf", &model.paths, &gbps) != 2 || !model.paths || model.paths > 1024 || !(gbps > 0)) refuse("SIMNIC_BAD_PATH", "PATHS:GBPS, with 1 to 1024 paths");
    model.bad_path_ns_per_byte = 8 / gbps;
}

void read_settings(void) {
    model.epoch = now();
    for (int i = 0; i < MAX_DEVICES; i++) {
        model.egress[i].ns_per_byte = ns_per_byte(for_device("SIMNIC_GBPS", i));
        self->ingress[i].ns_per_byte = ns_per_byte(for_device("SIMNIC_RX_GBPS", i));
        init_robust(&self->ingress[i].lock);
    }
    read_switches();
    const char *passing = getenv("SIMNIC_SLOW_WHILE");
    if (passing && (!(model.slow_while = strchr(passing, '/')) || !(model.passing.ns_per_byte = ns_per_byte(passing)))) refuse("SIMNIC_SLOW_WHILE", "GBPS:/absolute/file");
    model.host.ns_per_byte = ns_per_byte(getenv("SIMNIC_HOST_GBPS"));
    if (getenv("SIMNIC_NODE")) snprintf(self->node, sizeof self->node, "%s", getenv("SIMNIC_NODE"));
    model.latency = setting("SIMNIC_LATENCY_NS", 0);
    model.lazy = setting("SIMNIC_LAZY", 0);
    model.max_sge = setting("SIMNIC_MAX_SGE", profile->max_sge);
    if (model.max_sge > profile->max_sge) model.max_sge = profile->max_sge;
    model.max_msg = setting("SIMNIC_MAX_MSG", profile->max_msg);
    model.port_down_after = setting("SIMNIC_PORT_DOWN", 0);
    model.strict = profile->name != NULL;
    if (model.port_down_after && !model.strict) refuse("SIMNIC_PORT_DOWN", "only for a SIMNIC_PROFILE");
    model.trace = setting("SIMNIC_TRACE", 0);
    if (getenv("SIMNIC_SPIKE")) sscanf(getenv("SIMNIC_SPIKE"), "%lu:%lu", &model.spike_every, &model.spike);
    parse_fault("SIMNIC_FAULT", getenv("SIMNIC_FAULT"), &model.fault);
}

void read_peer_settings(struct peer *peer) {
    const char *node = peer->control->node, *latency = for_node("SIMNIC_PEER_LATENCY_NS", node);
    peer->latency = latency ? atof(latency) : model.latency;
    peer->egress.ns_per_byte = ns_per_byte(for_node("SIMNIC_PEER_GBPS", node));
    parse_fault("SIMNIC_PEER_FAULT", for_node("SIMNIC_PEER_FAULT", node), &peer->own_fault);
    peer->fault = peer->own_fault.kind ? &peer->own_fault : model.fault.kind ? &model.fault : NULL;
    peer->timed = peer->latency || peer->egress.ns_per_byte || model.spike || model.host.ns_per_byte || model.slow_while;
    for (int i = 0; i < MAX_DEVICES; i++)
        peer->timed |= ports[i].error_every || model.egress[i].ns_per_byte || self->ingress[i].ns_per_byte || peer->control->ingress[i].ns_per_byte;
}
