import java.util.function.ToIntFunction;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.Text;

/** The bucket of a row in a Hive table clustered by one string column. */
final class Hive {
  private static final ObjectInspector[] COLUMNS = {
    PrimitiveObjectInspectorFactory.writableStringObjectInspector
  };

  static ToIntFunction<byte[]> version1(int n) {
    return key -> ObjectInspectorUtils.getBucketNumberOld(new Object[] {new Text(key)}, COLUMNS, n);
  }

  static ToIntFunction<byte[]> version2(int n) {
    return key -> ObjectInspectorUtils.getBucketNumber(new Object[] {new Text(key)}, COLUMNS, n);
  }
}
