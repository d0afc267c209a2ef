<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-match</artifactId>
  <description>The slot index, fair share, preemption and match analysis</description>

  <properties>
    <module.name>kuntur.match</module.name>
    <!-- These tests compute for long enough to need the optimizing compiler. -->
    <test.compilerTier>4</test.compilerTier>
    <library.jars.skip>false</library.jars.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-classad</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-config</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-model</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
