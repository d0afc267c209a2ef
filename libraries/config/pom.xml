<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-config</artifactId>
  <description>The macro language of configuration and submit files, and the table of knobs</description>

  <properties>
    <module.name>kuntur.config</module.name>
    <library.jars.skip>false</library.jars.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-classad</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
