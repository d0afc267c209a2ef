<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-simulator</artifactId>
  <description>Simulates a pool on a virtual clock, with seeded fault injection</description>

  <properties>
    <module.name>kuntur.simulator</module.name>
    <!-- These tests compute for long enough to need the optimizing compiler. -->
    <test.compilerTier>4</test.compilerTier>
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
      <artifactId>kuntur-execute</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-manager</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-match</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-os</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-queue</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kuntur</groupId>
      <artifactId>kuntur-submit</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
