<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jperftest</groupId>
    <artifactId>jperftest-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>verbs-bindings</artifactId>
  <description>jextract output for libibverbs, librdmacm and the CUDA driver</description>

  <properties>
    <!-- Generated code is not ours to tidy. -->
    <lint>-Xlint:none</lint>
    <errorprone>-Xplugin:ErrorProne -XepExcludedPaths:.* -XepOpt:NullAway:OnlyNullMarked=true</errorprone>
  </properties>
</project>
