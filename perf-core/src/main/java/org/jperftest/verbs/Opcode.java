package org.jperftest.verbs;

/** What a send request does. */
public enum Opcode {
    SEND,
    SEND_WITH_IMMEDIATE,
    WRITE,
    WRITE_WITH_IMMEDIATE,
    READ,
    FETCH_AND_ADD,
    COMPARE_AND_SWAP
}
