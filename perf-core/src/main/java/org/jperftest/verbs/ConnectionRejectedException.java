package org.jperftest.verbs;

/** Nobody listened at the address, or the listener refused. */
public final class ConnectionRejectedException extends VerbsException {
    public ConnectionRejectedException(String cause, String remedy) {
        super(cause, remedy);
    }
}
