<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>partcomb</groupId>
    <artifactId>tests</artifactId>
    <version>0</version>
  </parent>
  <artifactId>hadoop2</artifactId>

  <!-- The last release of the line that many clusters still run. -->
  <properties>
    <hadoop.version>2.10.2</hadoop.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-streaming</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>../hadoop/src</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <includes><include>StreamingOracle.java</include></includes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
