import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner;
import org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer;
import org.apache.hadoop.util.LineReader;
import org.apache.hadoop.util.UTF8ByteArrayUtils;

/**
 * {@code AggregateOracle combine|reduce [MAX_UNIQUE]}: passes key/value lines through Hadoop's
 * aggregate package. A group for which Hadoop throws gets {@code !Exception} as its value.
 */
public final class AggregateOracle {
  public static void main(String[] args) throws IOException {
    Reducer<Text, Text, Text, Text> reducer =
        switch (args[0]) {
          case "combine" -> new ValueAggregatorCombiner<>();
          case "reduce" -> new ValueAggregatorReducer<>();
          default -> throw new IllegalArgumentException("expected combine or reduce: " + args[0]);
        };
    JobConf job = new JobConf(false);
    if (args.length > 1) {
      job.set("aggregate.max.num.unique.values", args[1]);
    }
    reducer.configure(job);

    try (var out = new BufferedOutputStream(System.out)) {
      OutputCollector<Text, Text> lines = (key, value) -> print(out, key, value);
      for (var group : readGroups().entrySet()) {
        try {
          reducer.reduce(group.getKey(), group.getValue().iterator(), lines, Reporter.NULL);
        } catch (RuntimeException e) {
          print(out, group.getKey(), new Text("!" + e.getClass().getSimpleName()));
        }
      }
    }
  }

  private static Map<Text, List<Text>> readGroups() throws IOException {
    Map<Text, List<Text>> groups = new TreeMap<>();
    var in = new LineReader(System.in);
    for (Text line = new Text(); in.readLine(line) > 0; ) {
      byte[] bytes = line.copyBytes();
      int tab = UTF8ByteArrayUtils.findByte(bytes, 0, bytes.length, (byte) '\t');
      Text key = new Text(tab < 0 ? bytes : Arrays.copyOf(bytes, tab));
      Text value =
          tab < 0 ? new Text() : new Text(Arrays.copyOfRange(bytes, tab + 1, bytes.length));
      groups.computeIfAbsent(key, k -> new ArrayList<>()).add(value);
    }
    return groups;
  }

  private static void print(OutputStream out, Text key, Text value) throws IOException {
    out.write(key.getBytes(), 0, key.getLength());
    out.write('\t');
    out.write(value.getBytes(), 0, value.getLength());
    out.write('\n');
  }
}
