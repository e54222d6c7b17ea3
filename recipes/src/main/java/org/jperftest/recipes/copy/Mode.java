package org.jperftest.recipes.copy;

/** How the chunks travel. */
public enum Mode {
    /** The sender sends each into a posted receive. */
    SEND('s'),
    /** The sender writes each into the receiver's pool, announced by immediate data. */
    WRITE('w'),
    /** The sender announces each, and the receiver pulls it. */
    READ('r');

    /** Its name on the side channel. */
    final char code;

    Mode(char code) {
        this.code = code;
    }
}
