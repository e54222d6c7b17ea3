package org.jperftest.verbs;

/**
 * The adapter's driver would not register another device's memory. The caller knows more of why.
 */
public final class RegistrationException extends VerbsException {
    /** What the error number says. */
    public enum Reason {
        /** EFAULT: the kernel finds no pages at that address. */
        UNKNOWN_ADDRESS,
        /** The kernel, the provider or libibverbs lacks this way to register. */
        UNSUPPORTED,
        OTHER
    }

    private final Reason reason;
    private final String symptom;

    public RegistrationException(Reason reason, String symptom, String remedy) {
        super(symptom, remedy);
        this.reason = reason;
        this.symptom = symptom;
    }

    public Reason reason() {
        return reason;
    }

    /** The call that failed and its error, as a sentence. */
    public String symptom() {
        return symptom;
    }
}
