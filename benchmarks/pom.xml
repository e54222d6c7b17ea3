<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jperftest</groupId>
    <artifactId>jperftest-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>benchmarks</artifactId>
  <description>JMH suites</description>

  <properties>
    <runnable.name>benchmarks</runnable.name>
    <runnable.main>org.jperftest.benchmarks.Benchmarks</runnable.main>
    <jmh.version>1.37</jmh.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jperftest</groupId>
      <artifactId>rping</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jperftest</groupId>
      <artifactId>boot</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jperftest</groupId>
      <artifactId>perf-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jperftest</groupId>
      <artifactId>perf-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The test measures nothing, so another JMH on this host need not stop it. -->
          <argLine>--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -Djmh.ignoreLock=true</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
