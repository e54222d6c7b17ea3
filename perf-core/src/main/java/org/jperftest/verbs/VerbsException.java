package org.jperftest.verbs;

/** A verbs call that did not work. The message gives the cause and, on a second line, a remedy. */
public class VerbsException extends RuntimeException {
    public VerbsException(String cause, String remedy) {
        super(cause + "\nFix: " + remedy);
    }
}
