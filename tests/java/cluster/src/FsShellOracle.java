import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.util.ToolRunner;

/**
 * {@code FsShellOracle DIR STDIN}: runs many file commands on a real HDFS, on loopback. Each line of stdin holds the
 * words of one, with tabs between. The answer is its exit status, and its stdout and stderr in hex.
 */
public final class FsShellOracle {
  public static void main(String[] args) {
    PrintStream answers = System.out;
    PrintStream log = System.err;
    System.setOut(log);
    // Exit either way, since the servers' threads would keep the JVM alive.
    try {
      Configuration conf = MiniCluster.settings(Path.of(args[0]).toAbsolutePath());
      // A client waits this long before it asks again whether its file is complete.
      conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
      conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 14);
      new MiniDFSCluster.Builder(conf).build().waitActive();
      var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line; (line = commands.readLine()) != null; ) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        System.setIn(new ByteArrayInputStream(args[1].getBytes(UTF_8)));
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        int status = ToolRunner.run(conf, new FsShell(), line.split("\t"));
        HexFormat hex = HexFormat.of();
        answers.println((status & 0xff) + " " + hex.formatHex(out.toByteArray()) + " " + hex.formatHex(err.toByteArray()));
      }
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace(log);
      System.exit(1);
    }
  }
}
