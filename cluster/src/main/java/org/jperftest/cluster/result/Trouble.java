package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why a test between two nodes did not pass. */
public record Trouble(Kind kind, String cause) {
    public Trouble {
        requireNonNull(kind);
        requireNonNull(cause);
    }

    /** What it says about the fabric. */
    public enum Kind {
        DAMAGE,
        /** It could not connect, or broke off. */
        FAILED,
        /** The device or the memory budget cannot run these options. */
        UNSUPPORTED,
        /** It ran, and missed {@code --min} or {@code --max}. */
        LIMIT,
        /** It was stopped, or one of its nodes went missing, which says nothing of the other. */
        ABANDONED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
