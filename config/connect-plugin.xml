<?xml version="1.0" encoding="UTF-8"?>
<!-- The archive to unpack into a Kafka Connect worker's plugin.path. The worker brings Kafka and SLF4J. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>connect</id>
  <formats>
    <format>zip</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/connect</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>${project.build.finalName}-connect.jar</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <scope>compile</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>tools.jackson.core:*</include>
        <include>com.fasterxml.jackson.core:jackson-annotations</include>
        <include>com.github.luben:zstd-jni</include>
        <include>com.cronutils:cron-utils</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
