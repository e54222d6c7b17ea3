<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jperftest</groupId>
    <artifactId>jperftest-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>read-lat</artifactId>
  <description>RDMA read latency</description>

  <properties>
    <runnable.name>read-lat</runnable.name>
    <runnable.main>org.jperftest.readlat.ReadLat</runnable.main>
  </properties>

  <dependencies>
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
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
