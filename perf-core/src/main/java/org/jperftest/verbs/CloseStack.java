package org.jperftest.verbs;

import java.util.ArrayDeque;
import java.util.Deque;

/** Owns resources and closes them last-in first-out. One failed close does not skip the rest. */
public final class CloseStack implements Resource {
    private final Deque<Resource> owned = new ArrayDeque<>();

    public <T extends Resource> T push(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Hands everything to a new owner, so that a constructor that succeeded closes nothing. */
    public CloseStack transfer() {
        var heir = new CloseStack();
        heir.owned.addAll(owned);
        owned.clear();
        return heir;
    }

    @Override
    public void close() {
        RuntimeException first = null;
        while (!owned.isEmpty()) {
            try {
                owned.pop().close();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
