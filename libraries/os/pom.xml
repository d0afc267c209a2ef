<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-os</artifactId>
  <description>Linux: processes, signals, locks and users' files</description>

  <properties>
    <module.name>kuntur.os</module.name>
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
