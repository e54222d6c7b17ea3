package org.jperftest.verbs.ibverbs;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A queue that requests are posted to. It owns the memory of their lists. */
abstract class WorkQueue extends DeviceResource {
    private final Arena arena = Arena.ofShared();
    private final List<IbvRequests> lists = new ArrayList<>();

    WorkQueue(IbvDevice device, Kind kind, long pointer) {
        super(device, kind, pointer);
    }

    final <T extends IbvRequests> T newList(Function<Arena, T> constructor) {
        synchronized (device) {
            requireOpen();
            T list = constructor.apply(arena);
            lists.add(list);
            return list;
        }
    }

    @Override
    final void release() {
        lists.forEach(IbvRequests::revoke);
        arena.close();
    }
}
