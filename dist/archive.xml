<?xml version="1.0" encoding="UTF-8"?>
<!-- Files keep their paths from the checkout, so every command in the docs works in both. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <fileMode>0755</fileMode>
      <includes>
        <include>jperftest</include>
        <include>bin/*</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <fileMode>0644</fileMode>
      <includes>
        <include>README.md</include>
        <include>docs/**</include>
        <include>launcher/*</include>
        <include>toolkit/target/jperftest.jar</include>
        <include>benchmarks/target/benchmarks.jar</include>
        <include>send-bw/target/send-bw.jar</include>
        <include>write-bw/target/write-bw.jar</include>
        <include>read-lat/target/read-lat.jar</include>
        <include>rping/target/rping.jar</include>
      </includes>
      <excludes>
        <exclude>launcher/build.sh</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
