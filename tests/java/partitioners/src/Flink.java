import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** The subtask that Flink's keyBy sends a key to. Several columns are a Tuple. */
final class Flink {
  static ToIntFunction<byte[]> keyBy(Columns columns, int n, Optional<Integer> maxParallelism) {
    int groups = maxParallelism.orElseGet(() -> KeyGroupRangeAssignment.computeDefaultMaxParallelism(n));
    return key -> KeyGroupRangeAssignment.assignKeyToParallelOperator(one(columns.boxed(key)), groups, n);
  }

  private static Object one(Object[] values) {
    if (values.length == 1) {
      return values[0];
    }
    Tuple tuple = Tuple.newInstance(values.length);
    for (int i = 0; i < values.length; i++) {
      tuple.setField(values[i], i);
    }
    return tuple;
  }
}
