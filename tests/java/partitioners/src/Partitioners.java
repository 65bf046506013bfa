import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Partitioner;
import org.apache.hadoop.mapred.lib.BinaryPartitioner;
import org.apache.hadoop.mapred.lib.HashPartitioner;
import org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner;
import org.apache.hadoop.mapred.lib.TotalOrderPartitioner;

/** The real class behind each partitioner's name. */
final class Partitioners {
  private static final Map<String, String> PROPERTIES =
      Map.of(
          "left", "mapreduce.partition.binarypartitioner.left.offset",
          "right", "mapreduce.partition.binarypartitioner.right.offset",
          "options", "mapreduce.partition.keypartitioner.options",
          "separator", "mapreduce.map.output.key.field.separator",
          "fields", "num.key.fields.for.partition",
          "natural", "mapreduce.totalorderpartitioner.naturalorder");
  private static final Set<String> OTHER_OPTIONS =
      Set.of("split", "type", "zone", "groups", "scala");

  static ToIntFunction<byte[]> create(SetUp setUp) throws IOException {
    int n = setUp.n();
    JobConf job = job(setUp);
    Columns columns = new Columns(setUp.values("type").stream().map(Text::toString).toList());
    return switch (setUp.name()) {
      case "text" -> hash(job, Text::new);
      case "bytes" -> hash(job, BytesWritable::new);
      case "string" -> hash(job, Partitioners::decode);
      case "int" -> hash(job, key -> new IntWritable(Integer.parseInt(decode(key))));
      case "long" -> hash(job, key -> new LongWritable(Long.parseLong(decode(key))));
      case "binary" -> hadoop(new BinaryPartitioner<>(), job, Text::new);
      case "key-field" -> hadoop(new KeyFieldBasedPartitioner<>(), job, Text::new);
      case "range" -> range(setUp, job);
      case "length" -> key -> decode(key).length() % n;
      case "kafka" -> Kafka.producer(columns, n);
      case "spark-rdd" -> Spark.rdd(columns, n, setUp.value("scala").orElse("2.13"));
      case "spark-sql" -> Spark.sql(columns, n);
      case "hive-v1" -> Hive.version1(columns, n, setUp.value("zone").orElse("UTC"));
      case "hive-v2" -> Hive.version2(columns, n);
      case "iceberg" -> Iceberg.bucket(columns, n);
      case "flink" -> Flink.keyBy(columns, n, setUp.value("groups").map(Integer::valueOf));
      // An Error, so that a test's typing mistake cannot pass for a partitioner's exception.
      default -> throw new AssertionError("unknown partitioner " + setUp.name());
    };
  }

  private static JobConf job(SetUp setUp) {
    // Parsing the XML defaults, which set none of these, would take most of the time.
    JobConf job = new JobConf(false);
    job.setNumReduceTasks(setUp.n());
    for (String option : setUp.options().keySet()) {
      if (PROPERTIES.containsKey(option)) {
        setUp.values(option).forEach(value -> job.set(PROPERTIES.get(option), value.toString()));
      } else if (!OTHER_OPTIONS.contains(option)) {
        throw new AssertionError("unknown option " + option);
      }
    }
    return job;
  }

  private static ToIntFunction<byte[]> range(SetUp setUp, JobConf job) throws IOException {
    Path file = Files.createTempFile("split-points", null);
    try {
      WriteSplitPoints.write(file, CompressionType.NONE, setUp.values("split"));
      job.set(TotalOrderPartitioner.PARTITIONER_PATH, file.toString());
      job.setMapOutputKeyClass(Text.class);
      return hadoop(new TotalOrderPartitioner<Text, Object>(), job, Text::new);
    } finally {
      Files.delete(file);
    }
  }

  private static <K> ToIntFunction<byte[]> hash(JobConf job, Function<byte[], K> toKey) {
    return hadoop(new HashPartitioner<>(), job, toKey);
  }

  private static <K> ToIntFunction<byte[]> hadoop(
      Partitioner<K, Object> partitioner, JobConf job, Function<byte[], K> toKey) {
    partitioner.configure(job);
    int n = job.getNumReduceTasks();
    return key -> partitioner.getPartition(toKey.apply(key), null, n);
  }

  private static String decode(byte[] key) {
    return new Text(key).toString();
  }
}
