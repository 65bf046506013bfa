<?xml version="1.0" encoding="UTF-8"?>
<!-- Empty, but `hadoop fs` refuses to start without it. -->
<configuration/>
