package org.jperftest.verbs;

/** Where a datagram goes. */
public record Destination(AddressHandle address, int queuePair, int queueKey) {}
