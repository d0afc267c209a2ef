<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-manager</artifactId>
  <description>The manager role: the pool's ads, usage and matches</description>

  <properties>
    <module.name>kuntur.manager</module.name>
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
      <artifactId>kuntur-jdbc</artifactId>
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
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
