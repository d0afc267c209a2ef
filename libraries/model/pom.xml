<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>kuntur</groupId>
    <artifactId>kuntur</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>kuntur-model</artifactId>
  <description>What the roles share: ids, job states, messages and file transfer</description>

  <properties>
    <module.name>kuntur.pool</module.name>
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
      <artifactId>kuntur-os</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>templating-maven-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>filter-sources</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
