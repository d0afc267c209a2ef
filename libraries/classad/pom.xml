<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-classad</artifactId>
  <description>The ClassAd language: syntax, values, evaluation and formats</description>

  <properties>
    <module.name>kuntur.classad</module.name>
    <library.jars.skip>false</library.jars.skip>
  </properties>
</project>
