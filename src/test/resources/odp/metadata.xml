<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="1.0" xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx"
           xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata"
           xmlns:sap="http://www.sap.com/Protocols/SAPData">
  <edmx:DataServices m:DataServiceVersion="2.0">
    <Schema Namespace="ZORDERS_SRV" xml:lang="en" xmlns="http://schemas.microsoft.com/ado/2008/09/edm">
      <EntityType Name="Order">
        <Key><!-- key --></Key>
        <Property Name="ID" Type="Edm.String" Nullable="false" MaxLength="10"/>
        <Property Name="REGION" Type="Edm.String" MaxLength="5"/>
        <Property Name="AMOUNT" Type="Edm.Decimal" Precision="17" Scale="2" sap:filterable="false"/>
        <!-- more properties -->
        <Property Name="ODQ_CHANGEMODE" Type="Edm.String" MaxLength="1" sap:filterable="false"/>
        <Property Name="ODQ_ENTITYCNTR" Type="Edm.Decimal" Precision="37" Scale="0" sap:filterable="false"/>
      </EntityType>
      <EntityType Name="DeltaLink">
        <Key><PropertyRef Name="DeltaToken"/></Key>
        <Property Name="DeltaToken" Type="Edm.String" Nullable="false"/>
        <Property Name="CreatedAt" Type="Edm.DateTime" Precision="0"/>
        <Property Name="IsInitialLoad" Type="Edm.Boolean"/>
      </EntityType>
      <ComplexType Name="ChangeTrackingDetails">
        <Property Name="SubscribedFlag" Type="Edm.Boolean"/>
      </ComplexType>
      <ComplexType Name="SubscriptionTerminationDetails">
        <Property Name="ResultFlag" Type="Edm.Boolean"/>
      </ComplexType>
      <ComplexType Name="Place">
        <Property Name="CITY" Type="Edm.String"/>
      </ComplexType>
      <!-- The helpers' names are shortened, and those of another set stand first. -->
      <EntityContainer Name="ZORDERS_SRV_Entities" m:IsDefaultEntityContainer="true">
        <EntitySet Name="AttrOfZITEMS" EntityType="ZORDERS_SRV.Order" sap:change-tracking="true"/>
        <EntitySet Name="DeltaLinksOfAttrOfZITEMS" EntityType="ZORDERS_SRV.DeltaLink"/>
        <EntitySet Name="EntityOfZORDERS" EntityType="ZORDERS_SRV.Order" sap:change-tracking="true"/>
        <EntitySet Name="DeltaLinksOfEntityOfZORD" EntityType="ZORDERS_SRV.DeltaLink"/>
        <EntitySet Name="Untracked" EntityType="ZORDERS_SRV.Order"/>
        <FunctionImport Name="SubscribedToAttrOfZITEMS" ReturnType="ZORDERS_SRV.ChangeTrackingDetails" m:HttpMethod="GET"/>
        <FunctionImport Name="TerminateDeltasForAttrOfZITEMS" ReturnType="ZORDERS_SRV.SubscriptionTerminationDetails" m:HttpMethod="GET"/>
        <FunctionImport Name="SubscribedToEntityOfZORD" ReturnType="ZORDERS_SRV.ChangeTrackingDetails" m:HttpMethod="GET"/>
        <FunctionImport Name="TerminateDeltasForEntityOfZORD" ReturnType="ZORDERS_SRV.SubscriptionTerminationDetails" m:HttpMethod="GET"/>
      </EntityContainer>
      <Annotation Term="Core.SchemaVersion" String="1.0.0" xmlns="http://docs.oasis-open.org/odata/ns/edm"/>
      <atom:link rel="self" href="$metadata" xmlns:atom="http://www.w3.org/2005/Atom"/>
    </Schema>
  </edmx:DataServices>
</edmx:Edmx>
