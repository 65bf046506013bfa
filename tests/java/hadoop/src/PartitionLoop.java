import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.lib.HashPartitioner;
import org.apache.hadoop.util.LineReader;
import org.apache.hadoop.util.UTF8ByteArrayUtils;

/** {@code PartitionLoop N FILE}: the benchmark's Java peer of {@code partcomb partition}. */
public final class PartitionLoop {
  private static final int BUFFER = 256 * 1024;

  public static void main(String[] args) throws IOException {
    int n = Integer.parseInt(args[0]);
    byte[][] tags = new byte[n][];
    for (int p = 0; p < n; p++) {
      tags[p] = (p + "\t").getBytes(US_ASCII);
    }
    var partitioner = new HashPartitioner<Text, Text>();
    Text line = new Text();
    Text key = new Text();
    try (var in = new LineReader(new FileInputStream(args[1]), BUFFER);
        var out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), BUFFER)) {
      while (in.readLine(line) > 0) {
        byte[] bytes = line.getBytes();
        int length = line.getLength();
        int tab = UTF8ByteArrayUtils.findByte(bytes, 0, length, (byte) '\t');
        key.set(bytes, 0, tab < 0 ? length : tab);
        out.write(tags[partitioner.getPartition(key, null, n)]);
        out.write(bytes, 0, length);
        out.write('\n');
      }
    }
  }
}
