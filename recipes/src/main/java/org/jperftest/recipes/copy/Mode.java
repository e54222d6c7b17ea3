package org.jperftest.recipes.copy;

/** How the chunks travel. */
public enum Mode {
    /** The sender sends each into a posted receive. */
    SEND,
    /** The sender writes each into the receiver's pool, announced by immediate data. */
    WRITE,
    /** The sender announces each, and the receiver pulls it. */
    READ
}
