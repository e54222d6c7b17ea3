/** Gets a runnable jar onto Java 25. This package alone is compiled for Java 8. */
package org.jperftest.boot;
