<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jperftest</groupId>
    <artifactId>jperftest-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>dist</artifactId>
  <packaging>pom</packaging>
  <description>The archive that runs without a checkout or Maven</description>

  <!-- These only put this module after the jars that it packs. -->
  <dependencies>
    <dependency>
      <groupId>org.jperftest</groupId>
      <artifactId>toolkit</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jperftest</groupId>
      <artifactId>benchmarks</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>archive.xml</descriptor>
              </descriptors>
              <finalName>jperftest-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
              <overrideUid>0</overrideUid>
              <overrideGid>0</overrideGid>
              <overrideUserName>root</overrideUserName>
              <overrideGroupName>root</overrideGroupName>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
