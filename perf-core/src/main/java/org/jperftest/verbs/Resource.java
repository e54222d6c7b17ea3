package org.jperftest.verbs;

/** Something that holds device resources. Closing it twice is harmless. */
public interface Resource extends AutoCloseable {
    @Override
    void close();
}
