package org.jperftest.measure;

import java.util.concurrent.atomic.AtomicLong;
import org.jperftest.result.JvmActivity;
import org.jspecify.annotations.Nullable;

/** What the JVM and the machine do during one run, besides the run. */
final class Usage {
    private final boolean watchesLoad;
    private final AtomicLong allocated = new AtomicLong();
    private JvmActivity before = Jvm.activity();
    private @Nullable CpuLoad load;

    Usage(boolean watchesLoad) {
        this.watchesLoad = watchesLoad;
    }

    void start() {
        load = watchesLoad ? CpuLoad.read() : null;
        before = Jvm.activity();
    }

    /** Each measuring thread adds its own bytes. */
    void allocated(long bytes) {
        allocated.addAndGet(bytes);
    }

    JvmActivity jvm() {
        return Jvm.activitySince(before, allocated.get());
    }

    @Nullable Double cpuPercent() {
        return load == null ? null : load.percentSince();
    }
}
