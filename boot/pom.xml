<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jperftest</groupId>
    <artifactId>jperftest-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>boot</artifactId>
  <description>Moves a jar that an older Java started onto Java 25</description>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <maven.compiler.testRelease>25</maven.compiler.testRelease>
    <!-- javac calls release 8 obsolete. -->
    <lint>-Xlint:all,-processing,-serial,-options</lint>
    <!-- @NullMarked may also stand on a module, which release 8 warns about. -->
    <nullaway.scope>-XepOpt:NullAway:AnnotatedPackages=org.jperftest.boot</nullaway.scope>
    <nullaway.marking>OFF</nullaway.marking>
  </properties>
</project>
