package org.jperftest.verbs.shm;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jperftest.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** The files of its peers that one device has mapped, each once. */
final class PeerMappings {
    private record FileId(Mapping.Kind kind, int handle) {}

    private final Map<Gid, Map<FileId, Mapping>> byProcess = new HashMap<>();
    private final Map<Gid, PeerCache> caches = new HashMap<>();
    private boolean closed;

    synchronized PeerCache cacheFor(Gid owner) {
        return caches.computeIfAbsent(owner, _ -> new PeerCache(this, owner));
    }

    synchronized @Nullable Mapping find(Gid owner, Mapping.Kind kind, int handle) {
        if (closed) {
            return null;
        }
        var files = byProcess.computeIfAbsent(owner, _ -> new HashMap<>());
        var key = new FileId(kind, handle);
        Mapping known = files.get(key);
        if (known != null) {
            if (known.isOpen()) {
                return known;
            }
            files.remove(key);
            known.unmap();
        }
        Mapping opened = Mapping.open(owner, kind, handle);
        if (opened != null) {
            files.put(key, opened);
        }
        return opened;
    }

    /** Lets go of the files that their owners have closed, which frees their memory. */
    synchronized void dropClosed() {
        drop((_, mapping) -> !mapping.isOpen());
    }

    /** The same for owners that died without closing them. Requests to those then fail. */
    synchronized void dropOrphans() {
        for (Gid process : byProcess.keySet().toArray(Gid[]::new)) {
            if (!process.equals(Processes.SELF) && !Processes.isRunning(process.low())) {
                drop((owner, _) -> owner.equals(process));
            }
        }
    }

    synchronized void close() {
        closed = true;
        drop((_, _) -> true);
    }

    private void drop(BiPredicate<Gid, Mapping> unwanted) {
        byProcess.forEach(
                (owner, files) -> {
                    for (var each = files.values().iterator(); each.hasNext(); ) {
                        Mapping mapping = each.next();
                        if (unwanted.test(owner, mapping)) {
                            each.remove();
                            mapping.unmap();
                        }
                    }
                });
        byProcess.values().removeIf(Map::isEmpty);
        caches.keySet().retainAll(byProcess.keySet());
    }
}
