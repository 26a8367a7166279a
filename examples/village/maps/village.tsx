<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="village" tilewidth="32" tileheight="32" tilecount="3" columns="0">
 <tile id="0" type="wall">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="1" type="door">
  <properties>
   <property name="door" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="2" type="table">
  <properties>
   <property name="solid" type="bool" value="true"/>
   <property name="see_through" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>
