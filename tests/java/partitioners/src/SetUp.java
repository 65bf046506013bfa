import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.io.Text;

/** A partitioner's name, its partition count and its options, which may repeat. */
record SetUp(String name, int n, Map<String, List<Text>> options) {
  /** Reads {@code NAME N OPTION=HEX...}. */
  static SetUp parse(String line) {
    String[] words = line.split(" ");
    Map<String, List<Text>> options = new HashMap<>();
    for (int i = 2; i < words.length; i++) {
      String[] pair = words[i].split("=", 2);
      Text value = new Text(HexFormat.of().parseHex(pair[1]));
      options.computeIfAbsent(pair[0], option -> new ArrayList<>()).add(value);
    }
    return new SetUp(words[0], Integer.parseInt(words[1]), options);
  }

  List<Text> values(String option) {
    return options.getOrDefault(option, List.of());
  }

  Optional<String> value(String option) {
    return values(option).stream().findFirst().map(Text::toString);
  }
}
