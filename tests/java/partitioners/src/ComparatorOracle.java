import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.util.HexFormat;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.KeyFieldBasedComparator;

/**
 * Asks the real KeyFieldBasedComparator about pairs of keys. On stdin:
 *
 * <pre>
 * =OPTIONS SEPARATOR   sets it up, both in hex
 * LEFT RIGHT           prints &lt;, = or &gt; on a line, for two keys in hex
 * </pre>
 */
public final class ComparatorOracle {
  public static void main(String[] args) throws IOException {
    var in = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
    KeyFieldBasedComparator<Text, Text> comparator = null;
    try (var out = new BufferedWriter(new OutputStreamWriter(System.out, US_ASCII))) {
      for (String line; (line = in.readLine()) != null; ) {
        String[] words = line.replace("=", "").split(" ", -1);
        Text first = new Text(HexFormat.of().parseHex(words[0]));
        Text second = new Text(HexFormat.of().parseHex(words[1]));
        if (line.startsWith("=")) {
          JobConf job = new JobConf(false);
          job.set("mapreduce.partition.keycomparator.options", first.toString());
          job.set("mapreduce.map.output.key.field.separator", second.toString());
          comparator = new KeyFieldBasedComparator<>();
          comparator.configure(job);
        } else {
          byte[] left = serialize(first);
          byte[] right = serialize(second);
          int order = comparator.compare(left, 0, left.length - 1, right, 0, right.length - 1);
          out.write("<=>".charAt(Integer.signum(order) + 1) + "\n");
        }
      }
    }
  }

  /** With one byte more, since the comparator may read past a key, as it can in a job's buffer. */
  private static byte[] serialize(Text key) throws IOException {
    var bytes = new ByteArrayOutputStream();
    key.write(new DataOutputStream(bytes));
    bytes.write(0);
    return bytes.toByteArray();
  }
}
