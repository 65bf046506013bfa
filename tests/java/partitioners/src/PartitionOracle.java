import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Asks the real partitioners where keys go. Each line of stdin gets one line of stdout:
 *
 * <pre>
 * =NAME N OPTION=HEX...   ok, or !Exception, which its keys then repeat
 * HEX                     that key's partition, or !Exception
 * </pre>
 */
public final class PartitionOracle {
  private Function<byte[], String> answer;

  public static void main(String[] args) throws IOException {
    var oracle = new PartitionOracle();
    var in = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
    try (var out = new BufferedWriter(new OutputStreamWriter(System.out, US_ASCII))) {
      for (String line; (line = in.readLine()) != null; ) {
        if (line.startsWith("=")) {
          out.write(oracle.configure(SetUp.parse(line.substring(1))));
        } else {
          out.write(oracle.answer.apply(HexFormat.of().parseHex(line)));
        }
        out.write('\n');
      }
    }
  }

  private String configure(SetUp setUp) throws IOException {
    try {
      // MapTask constructs no partitioner for one reducer, so nothing can throw.
      ToIntFunction<byte[]> partitioner = setUp.n() == 1 ? key -> 0 : Partitioners.create(setUp);
      answer = key -> place(partitioner, key);
      return "ok";
    } catch (RuntimeException e) {
      answer = key -> failure(e);
      return failure(e);
    }
  }

  private static String place(ToIntFunction<byte[]> partitioner, byte[] key) {
    try {
      return Integer.toString(partitioner.applyAsInt(key));
    } catch (RuntimeException e) {
      return failure(e);
    }
  }

  private static String failure(RuntimeException e) {
    return "!" + e.getClass().getSimpleName();
  }
}
