<?xml version="1.0" encoding="UTF-8"?>
<!-- The local job runner's settings, used when HADOOP_CONF_DIR is not set. -->
<configuration>
  <!-- The default, five seconds, is longer than a test's job. -->
  <property>
    <name>mapreduce.client.completion.pollinterval</name>
    <value>20</value>
  </property>
  <property>
    <name>mapreduce.client.progressmonitor.pollinterval</name>
    <value>20</value>
  </property>
  <!-- The default is shared by all jobs, and never removed. -->
  <property>
    <name>mapreduce.jobtracker.staging.root.dir</name>
    <value>${hadoop.tmp.dir}/staging</value>
  </property>
</configuration>
