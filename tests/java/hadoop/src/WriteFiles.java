import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.zlib.ZlibFactory;
import org.apache.hadoop.mapred.lib.HashPartitioner;
import org.apache.hadoop.typedbytes.TypedBytesWritable;

/**
 * Writes files with Hadoop's own classes, into the working folder.
 *
 * <p>Each folder in sequence/ holds the partitioned and sorted parts of one key class, and NAME.txt
 * beside it their records as text. streams/ holds plain.txt in each codec. With the argument
 * {@code classes}, it writes only the uncompressed folder of each class.
 */
public final class WriteFiles {
  private static final int PARTS = 3;
  private static final List<String> CODECS = List.of("default", "gzip", "bzip2", "snappy", "lz4", "zstandard");
  private static final Configuration CONF = new Configuration();
  private static final CompressionCodecFactory FACTORY = new CompressionCodecFactory(CONF);
  private static final Random RANDOM = new Random(41);

  /** A value class of a user's own. */
  public static final class Own implements Writable {
    public void write(DataOutput out) throws IOException {
      out.writeUTF("own");
    }

    public void readFields(DataInput in) throws IOException {
      in.readUTF();
    }
  }

  public static void main(String[] args) throws Exception {
    CONF.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    Supplier<Writable> text = () -> new Text(word());
    Supplier<Writable> ints = () -> new IntWritable((int) number(32));
    List<Supplier<Writable>> classes =
        List.of(
            text,
            ints,
            () -> new LongWritable(number(64)),
            () -> new VIntWritable((int) number(32)),
            () -> new VLongWritable(number(64)),
            () -> new ShortWritable((short) number(16)),
            () -> new ByteWritable((byte) number(8)),
            () -> new BooleanWritable(RANDOM.nextBoolean()),
            () -> new FloatWritable(number(16) / 8f),
            () -> new DoubleWritable(number(32) / 8.0),
            () -> new BytesWritable(bytes()),
            WriteFiles::typed,
            NullWritable::get);
    for (int at = 0; at < classes.size(); at++) {
      String name = classes.get(at).get().getClass().getSimpleName();
      write(name, 2000, classes.get(at), classes.get((at + 1) % classes.size()), CompressionType.NONE, "default");
    }
    if (List.of(args).contains("classes")) {
      return;
    }
    // Only Zstandard needs the native library. The other codecs write as they do without it.
    ZlibFactory.setNativeZlibLoaded(false);
    CONF.set("io.compression.codec.bzip2.library", "java-builtin");
    for (String codec : CODECS) {
      write("record-" + codec, 300, text, ints, CompressionType.RECORD, codec);
      // Several blocks for each part, with buffers of several chunks. Java's bzip2 is too slow for that.
      int count = codec.equals("bzip2") ? 300 : 6000;
      write("block-" + codec, count, text, () -> new Text(word().repeat(90)), CompressionType.BLOCK, codec);
    }
    write("synced", 40000, text, ints, CompressionType.NONE, "default");
    write("own", 300, ints, Own::new, CompressionType.BLOCK, "default");
    writeStreams();
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static void write(
      String name, int count, Supplier<Writable> keys, Supplier<Writable> values, CompressionType type, String codec)
      throws IOException {
    var sorted = Stream.generate(keys).limit(count).map(key -> (WritableComparable) key).sorted().toList();
    var lines = new StringBuilder();
    for (int part = 0; part < PARTS; part++) {
      try (var writer =
          SequenceFile.createWriter(
              CONF,
              SequenceFile.Writer.file(new Path("sequence/" + name + "/part-r-0000" + part)),
              SequenceFile.Writer.keyClass(keys.get().getClass()),
              SequenceFile.Writer.valueClass(values.get().getClass()),
              SequenceFile.Writer.compression(type, FACTORY.getCodecByName(codec)))) {
        for (Object key : sorted) {
          if (new HashPartitioner<>().getPartition(key, null, PARTS) == part) {
            Writable value = values.get();
            writer.append(key, value);
            lines.append(key).append('\t').append(value).append('\n');
          }
        }
      }
    }
    Files.writeString(java.nio.file.Path.of("sequence", name + ".txt"), lines);
  }

  /** Small writes, and then one so large that it makes a block of several chunks. */
  private static void writeStreams() throws IOException {
    var folder = Files.createDirectories(java.nio.file.Path.of("streams"));
    var lines = new StringBuilder();
    while (lines.length() < 900_000) {
      lines.append(word()).append('\t').append(number(32)).append('\n');
    }
    byte[] plain = Files.readAllBytes(Files.writeString(folder.resolve("plain.txt"), lines));
    for (String name : CODECS) {
      CompressionCodec codec = FACTORY.getCodecByName(name);
      codec.createOutputStream(Files.newOutputStream(folder.resolve("empty" + codec.getDefaultExtension()))).close();
      var file = folder.resolve("full" + codec.getDefaultExtension());
      try (OutputStream out = codec.createOutputStream(Files.newOutputStream(file))) {
        for (int at = 0; at < 300_000; at += 100) {
          out.write(plain, at, 100);
        }
        out.write(plain, 300_000, plain.length - 300_000);
      }
    }
  }

  /** Of any size up to that many bits. */
  private static long number(int bits) {
    return RANDOM.nextLong() >> (64 - bits + RANDOM.nextInt(bits));
  }

  private static String word() {
    return RANDOM.ints(RANDOM.nextInt(9), 0, 8).mapToObj(at -> "aZ9 é東～😀".codePoints().toArray()[at])
        .map(Character::toString).reduce("", String::concat);
  }

  private static byte[] bytes() {
    byte[] bytes = new byte[RANDOM.nextInt(5)];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  private static Writable typed() {
    Map<Object, Object> map = new HashMap<>();
    RANDOM.ints(3).forEach(value -> map.put(word(), value));
    Object[] objects = {
      new org.apache.hadoop.record.Buffer(bytes()), (byte) number(8), RANDOM.nextBoolean(), (int) number(32),
      number(64), number(16) / 8f, number(32) / 8.0, word(), map,
      new ArrayList<Object>(List.of(number(8), word())), List.of(List.of(), word(), 1.5f),
    };
    var writable = new TypedBytesWritable();
    writable.setValue(objects[RANDOM.nextInt(objects.length)]);
    return writable;
  }
}
