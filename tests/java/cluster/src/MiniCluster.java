import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * {@code MiniCluster DIR [NAME=VALUE...]}: real HDFS and YARN on loopback, until stdin closes. Prints
 * {@code ready} once DIR/conf can serve as HADOOP_CONF_DIR.
 */
public final class MiniCluster {
  public static void main(String[] args) {
    Runtime.getRuntime().addShutdownHook(new Thread(MiniCluster::killContainers));
    // Exit either way, since the servers' threads would keep the JVM alive.
    try {
      serve(Path.of(args[0]).toAbsolutePath(), List.of(args).subList(1, args.length));
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static void serve(Path dir, List<String> overrides) throws Exception {
    // Formatting the name node prints to stdout.
    PrintStream stdout = System.out;
    System.setOut(System.err);

    Configuration conf = settings(dir);
    overrides.stream().map(setting -> setting.split("=", 2)).forEach(pair -> conf.set(pair[0], pair[1]));
    FileSystem hdfs = new MiniDFSCluster.Builder(conf).build().getFileSystem();
    hdfs.mkdirs(hdfs.getHomeDirectory());
    var yarn = new MiniMRYarnCluster("yarn");
    yarn.init(conf);
    yarn.start();
    writeClientSettings(new Configuration(yarn.getConfig()), dir.resolve("conf"));

    stdout.println("ready");
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  static Configuration settings(Path dir) throws Exception {
    String tmp = Files.createDirectories(dir.resolve("tmp")).toString();
    var jar = MiniCluster.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    System.setProperty("cluster.jar", Path.of(jar).toString());
    System.setProperty("cluster.dir", dir.toString());
    System.setProperty("test.build.data", dir.toString());
    System.setProperty("hadoop.tmp.dir", tmp);
    System.setProperty("java.io.tmpdir", tmp);

    var settings = new Properties();
    try (var in = MiniCluster.class.getResourceAsStream("mini-cluster.properties")) {
      settings.load(in);
    }
    Configuration conf = new JobConf();
    settings.forEach((name, value) -> conf.set((String) name, (String) value));
    // Expanded now, because clients and containers lack these system properties.
    settings.stringPropertyNames().forEach(name -> conf.set(name, conf.get(name)));
    return conf;
  }

  private static void writeClientSettings(Configuration conf, Path dir) throws IOException {
    // Containers need the cluster's jars. With the flag set, they would get the client's.
    conf.setBoolean("yarn.is.minicluster", false);
    conf.set("mapreduce.application.classpath", System.getProperty("java.class.path"));
    // Each file is read after its own defaults, which would otherwise override the others.
    for (String part : new String[] {"core", "hdfs", "yarn", "mapred"}) {
      Path file = Files.createDirectories(dir).resolve(part + "-site.xml");
      try (var out = Files.newOutputStream(file)) {
        conf.writeXml(out);
      }
    }
  }

  /** A job may still be running, and an application master outlives its job by five seconds. */
  private static void killContainers() {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
  }
}
