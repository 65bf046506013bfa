import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/**
 * {@code StreamingOracle TMP}: runs many Streaming jobs in one JVM. Each line of stdin holds the
 * arguments of one, in hex with spaces between, and is answered with its exit status.
 */
public final class StreamingOracle {
  /** What HadoopStreaming exits with when the job throws. */
  private static final int THREW = 1;

  public static void main(String[] args) throws Exception {
    System.setProperty("hadoop.tmp.dir", new File(args[0]).getAbsolutePath());
    PrintStream answers = System.out;
    System.setOut(System.err);
    var jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = jobs.readLine()) != null; ) {
      answers.println(run(Arrays.stream(line.split(" ", -1)).map(StreamingOracle::text).toArray(String[]::new)));
    }
    // A failed job leaves threads behind.
    System.exit(0);
  }

  private static int run(String[] job) throws Exception {
    // A cached file system would keep the block size of an earlier job.
    FileSystem.closeAll();
    try {
      return ToolRunner.run(new StreamJob(), job);
    } catch (Exception e) {
      e.printStackTrace();
      return THREW;
    }
  }

  private static String text(String hex) {
    return new String(HexFormat.of().parseHex(hex), UTF_8);
  }
}
