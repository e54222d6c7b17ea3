package org.jperftest.verbs;

import org.junit.jupiter.api.Nested;

/** What every implementation of the verbs API must do. A subclass names the device. */
public abstract class VerbsContract {
    protected abstract Subject subject();

    @Nested
    class Resources extends ResourceContract {
        Resources() {
            super(subject());
        }
    }

    @Nested
    class Sends extends SendContract {
        Sends() {
            super(subject());
        }
    }

    @Nested
    class Datagrams extends DatagramContract {
        Datagrams() {
            super(subject());
        }
    }

    @Nested
    class OneSided extends OneSidedContract {
        OneSided() {
            super(subject());
        }
    }

    @Nested
    class Errors extends ErrorContract {
        Errors() {
            super(subject());
        }
    }

    @Nested
    class Misuse extends MisuseContract {
        Misuse() {
            super(subject());
        }
    }

    @Nested
    class Capabilities extends CapabilityContract {
        Capabilities() {
            super(subject());
        }
    }

    @Nested
    class Connections extends ConnectionContract {
        Connections() {
            super(subject());
        }
    }

    @Nested
    class Multicast extends MulticastContract {
        Multicast() {
            super(subject());
        }
    }
}
