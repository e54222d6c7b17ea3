// When completions are due: sending rates, receiving rates, latency and spikes.
//
// A receiving rate is fair queueing. `served` counts the bytes that a sender with data always on the way
// would have got through by now, so it grows at the rate divided by the number of senders. A message has
// arrived when `served` reaches its `finish`. Whoever asks brings `served` up to date, so the shares do not
// depend on which process the scheduler runs.
#include "simnic.h"

static uint64_t lock_and_update(struct ingress *in) {
    if (pthread_mutex_lock(&in->lock) == EOWNERDEAD) pthread_mutex_consistent(&in->lock);
    uint64_t time = now();
    double bytes = (time - in->updated) / in->ns_per_byte;
    in->updated = time;
    while (in->count) {
        int first = 0;
        for (int i = 1; i < in->count; i++) if (in->senders[i].finish < in->senders[first].finish) first = i;
        double needed = (in->senders[first].finish - in->served) * in->count;
        if (needed > bytes) { in->served += bytes / in->count; break; }
        bytes -= needed, in->served = in->senders[first].finish;
        in->senders[first] = in->senders[in->count - 1], in->count--;
    }
    return time;
}

static double join(struct ingress *in, int pid, uint64_t length) {
    lock_and_update(in);
    int i = 0;
    while (i < in->count && i < MAX_SENDERS - 1 && in->senders[i].pid != pid) i++;
    if (i == in->count) in->senders[i].pid = pid, in->senders[i].finish = in->served, in->count++;
    double finish = in->senders[i].finish += length;
    pthread_mutex_unlock(&in->lock);
    return finish;
}

// Zero once the message has arrived, and before that the earliest time at which it can.
uint64_t still_due(struct ingress *in, double finish) {
    uint64_t time = lock_and_update(in);
    double left = in->count ? finish - in->served : 0;
    pthread_mutex_unlock(&in->lock);
    return left > 0 ? time + (uint64_t)(left * in->ns_per_byte) : 0;
}

// Takes the next so many nanoseconds of a link, and returns their end.
double reserve(double *free, double time, double ns) {
    double was = *free, sent = time;
    if (ns)
        do sent = (was > time ? was : time) + ns;
        while (!__atomic_compare_exchange(free, &was, &sent, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return sent;
}

static double sent_at(struct egress *out, double time, uint64_t length) { return reserve(&out->free, time, length * out->ns_per_byte); }

// Requests complete in order, so an unsignaled one's delay holds up those behind it.
uint64_t due_time(struct qp *qp, uint64_t length, int reads) {
    static uint64_t requests;
    struct peer *peer = qp->peer;
    // An adapter serves its queue pairs in turn, so an empty message waits only for its own queue.
    if (!length) return qp->due = latest(qp->due, now() + peer->latency);
    struct ingress *in = reads ? &self->ingress[qp->inbox->device] : &peer->control->ingress[qp->target->device];
    if (in->ns_per_byte) qp->share = (struct share){ in, join(in, reads ? peer->pid : self->pid, length) };
    double time = now() - model.epoch;
    double by_device = sent_at(&model.egress[qp->inbox->device], time, length), by_peer = sent_at(&peer->egress, time, length);
    double by_qp = sent_at(&qp->egress, time, length), by_host = sent_at(&model.host, time, length);
    if (model.slow_while && !access(model.slow_while, F_OK)) by_host = latest(by_host, sent_at(&model.passing, time, length));
    uint64_t due = model.epoch + latest(latest(by_device, by_peer), latest(by_qp, by_host)) + peer->latency;
    if (qp->near) due = latest(due, through_switches(qp, length, reads) + peer->latency);
    struct port *port = &ports[qp->inbox->device];
    if (port->error_every && __sync_add_and_fetch(&port->messages, 1) % port->error_every == 0) count_error(qp->inbox->device);
    if (model.spike_every && __sync_add_and_fetch(&requests, 1) % model.spike_every == 0) due += model.spike;
    return qp->due = latest(qp->due, due);
}
