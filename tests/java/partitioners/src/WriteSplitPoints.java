import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;

/** {@code WriteSplitPoints FILE none|record|block KEY...}: TotalOrderPartitioner's SequenceFile. */
public final class WriteSplitPoints {
  public static void main(String[] args) throws IOException {
    var compression = CompressionType.valueOf(args[1].toUpperCase(Locale.ROOT));
    write(Path.of(args[0]), compression, Arrays.stream(args).skip(2).map(Text::new).toList());
  }

  static void write(Path file, CompressionType compression, List<Text> keys) throws IOException {
    // Given a path instead of a stream, Hadoop would fork chmod and leave a .crc file.
    try (var out = new FSDataOutputStream(Files.newOutputStream(file), null);
        var writer =
            SequenceFile.createWriter(
                new Configuration(false),
                Writer.stream(out),
                Writer.keyClass(Text.class),
                Writer.valueClass(NullWritable.class),
                Writer.compression(compression))) {
      for (Text key : keys) {
        writer.append(key, NullWritable.get());
      }
    }
  }
}
