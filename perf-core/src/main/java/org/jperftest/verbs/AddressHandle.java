package org.jperftest.verbs;

/** A {@link Route} prepared for datagrams. It must stay open until they have completed. */
public interface AddressHandle extends Resource {}
