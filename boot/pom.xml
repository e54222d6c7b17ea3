<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jperftest</groupId>
    <artifactId>jperftest-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>boot</artifactId>
  <description>Moves a jar onto Java 25 with the launcher's JVM options</description>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <maven.compiler.testRelease>25</maven.compiler.testRelease>
    <!-- javac calls release 8 obsolete. -->
    <lint>-Xlint:all,-processing,-serial,-options</lint>
    <!-- @NullMarked may also stand on a module, which release 8 warns about. -->
    <nullaway.scope>-XepOpt:NullAway:AnnotatedPackages=org.jperftest.boot</nullaway.scope>
    <nullaway.marking>OFF</nullaway.marking>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>../launcher</directory>
        <includes>
          <include>jvm.options</include>
        </includes>
        <targetPath>org/jperftest/boot</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>java25</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>25</release>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java25</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
