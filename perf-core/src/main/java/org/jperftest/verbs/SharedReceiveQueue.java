package org.jperftest.verbs;

/** A receive queue that serves several queue pairs. Close them first. */
public interface SharedReceiveQueue extends ReceiveQueue {}
